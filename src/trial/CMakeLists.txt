cuship_library(trial USES init readiness)
cuship_optimise_lightly(cuship_trial)
