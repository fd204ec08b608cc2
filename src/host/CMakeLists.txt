cuship_library(host USES base cuda)
cuship_optimise_lightly(cuship_host)
cuship_embed(host torch_questions inspect_torch.py)
