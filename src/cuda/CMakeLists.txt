cuship_library(cuda USES base)
cuship_embed(cuda toolkit_table data/toolkits.tsv)
cuship_embed(cuda gpu_table data/gpus.tsv)
cuship_embed(cuda product_table data/products.tsv)
