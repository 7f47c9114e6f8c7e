- id: hunkwise
  name: hunkwise
  description: Check patches, diffs, wheels and RECORD files
  entry: hunkwise check
  language: python
  files: '\.(diff|patch|whl)$|\.dist-info/RECORD$'
  require_serial: true
