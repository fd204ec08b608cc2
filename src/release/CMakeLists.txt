cuship_library(release USES build checks manifest package)
cuship_optimise_lightly(cuship_release)
