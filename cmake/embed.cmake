# The files that each user of common/embed.h compiles into the program.
function(embed source pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS "EMBED_ROOT=\"${PROJECT_SOURCE_DIR}\"" OBJECT_DEPENDS "${files}")
endfunction()

embed(common/model.c models/*.safetensors)
embed(aggregator/web/content.c aggregator/web/page/*)
