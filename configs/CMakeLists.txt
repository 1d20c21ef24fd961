ledge_library(configs USES support)

file(GLOB presets CONFIGURE_DEPENDS presets/*.yaml)
ledge_embed(configs preset_files ${presets})
ledge_embed_parsed(configs packed_presets ${presets})
