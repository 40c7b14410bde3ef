"""Limits on what is reviewed. Each is several times what the CANN repositories hold."""

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_PATCH_BYTES = 200 * 1024 * 1024
MAX_CHANGED_FILES = 3000
MAX_FOLDER_DEPTH = 100
MAX_NESTING = 256
MAX_MACRO_DEPTH = 64
MAX_SETTINGS_BYTES = 256 * 1024
