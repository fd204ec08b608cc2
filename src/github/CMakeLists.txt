cuship_library(github USES release)
