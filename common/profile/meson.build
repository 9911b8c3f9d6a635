core_sources += files('causes.c', 'fingerprint.c', 'functions.c', 'growth.c')
core_sources += files(
  'explain/account.c', 'explain/difference.c', 'explain/explanation.c',
  'explain/explanation_file.c',
)
core_sources += files(
  'recording/attempts.c', 'recording/communicators.c', 'recording/families.c',
  'recording/gaps.c', 'recording/keys.c', 'recording/process.c', 'recording/recording.c',
  'recording/records.c', 'recording/shares.c',
)
core_sources += files('show/json.c', 'show/overview.c', 'show/text.c')
