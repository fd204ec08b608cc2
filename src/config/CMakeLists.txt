cuship_library(config USES base cuda LINKS deps::yaml)
file(GLOB profiles CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/arch-profiles/*.yaml")
cuship_embed(config profiles ${profiles})
cuship_embed(config matrix_schema_file "${PROJECT_SOURCE_DIR}/schemas/matrix.schema.json")
