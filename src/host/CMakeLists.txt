cuship_library(host USES base cuda)
