executor_sources += files()
