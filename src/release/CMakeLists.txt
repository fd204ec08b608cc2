cuship_library(release USES audit)
cuship_embed(release cmake_hook hook.cmake pin.cmake)
cuship_optimise_lightly(cuship_release)
