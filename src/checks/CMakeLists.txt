cuship_library(checks USES audit monitor)
cuship_optimise_lightly(cuship_checks)
