add_test(NAME generated_files COMMAND ${PROJECT_SOURCE_DIR}/scripts/generate --check)
