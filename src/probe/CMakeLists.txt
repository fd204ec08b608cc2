cuship_library(probe USES cache plan)
cuship_optimise_lightly(cuship_probe)
