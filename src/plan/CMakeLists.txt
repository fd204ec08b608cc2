cuship_library(plan USES archive config host)
