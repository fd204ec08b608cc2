cuship_library(index USES audit_render)
cuship_optimise_lightly(cuship_index)
