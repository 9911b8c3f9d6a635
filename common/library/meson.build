core_sources += files(
  'cache.c', 'download.c', 'fingerprint.c', 'functions.c', 'library.c', 'locate.c', 'release.c',
)
