cuship_library(exec USES checks)
cuship_optimise_lightly(cuship_exec)
