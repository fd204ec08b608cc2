cuship_library(audit USES binary plan)
cuship_embed(audit audit_page_style page.css)
