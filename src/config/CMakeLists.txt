cuship_library(config USES base cuda LINKS deps::yaml)
