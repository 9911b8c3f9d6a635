core_sources += files(
  'causes.c', 'difference.c', 'fingerprint.c', 'frames.c', 'functions.c', 'growth.c',
  'lines.c', 'profile.c', 'rise.c', 'sources.c', 'tracks.c', 'wording.c',
)
core_sources += files('explain/explanation.c', 'explain/explanation_file.c', 'explain/text.c')
core_sources += files(
  'recording/attempts.c', 'recording/communicators.c', 'recording/families.c',
  'recording/gaps.c', 'recording/helpers.c', 'recording/keys.c', 'recording/process.c',
  'recording/recording.c', 'recording/records.c', 'recording/shares.c',
)
core_sources += files(
  'show/findings.c', 'show/folded.c', 'show/json.c', 'show/milestones.c', 'show/overview.c',
  'show/text.c',
)
