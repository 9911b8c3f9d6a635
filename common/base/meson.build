core_sources += files(
  'charset.c', 'document.c', 'error.c', 'file.c', 'flags.c', 'lists.c', 'process.c',
  'table.c', 'text.c', 'words.c', 'xml.c',
)
