add_modules_sources(OPTYPE blend ACLNNTYPE aclnn_exclude)
