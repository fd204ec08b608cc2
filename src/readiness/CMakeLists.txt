cuship_library(readiness USES build checks)
cuship_optimise_lightly(cuship_readiness)
