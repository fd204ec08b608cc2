cuship_library(build USES archive monitor)
cuship_embed(build cmake_hook hook.cmake pin.cmake)
cuship_optimise_lightly(cuship_build)
cuship_embed(build backend_script backend.py)
