cuship_library(package USES plan size)
cuship_optimise_lightly(cuship_package)
