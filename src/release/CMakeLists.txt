cuship_library(release USES audit)
