cuship_library(plan USES archive config host)
cuship_optimise_lightly(cuship_plan)
