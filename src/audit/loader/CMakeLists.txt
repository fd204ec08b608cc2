cuship_library(audit_loader USES audit_scan)
cuship_embed(audit_loader stable_abi_table data/stable_abi.tsv)
