cuship_library(cuda USES base)
cuship_embed(cuda toolkit_table data/toolkits.tsv)
