cuship_library(host USES base cuda)
cuship_optimise_lightly(cuship_host)
