cuship_library(size USES audit_render LINKS Boost::headers)
cuship_embed(size size_page_style page.css)
cuship_optimise_lightly(cuship_size)
