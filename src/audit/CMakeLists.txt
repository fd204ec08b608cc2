cuship_library(audit USES binary plan)
