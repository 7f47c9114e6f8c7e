" Package diffs: a title, then bare paths between empty lines. RECORD rows occur in any diff.
scriptencoding utf-8

if getline(nextnonblank(1)) =~# '^\w[[:alnum:]_.-]* v\=\d\S* \%(→\|->\) v\=\d\S*\s*$'
  syntax match diffPackagePath /^\%([^-+@\\ ]\|@@\@!\).*/
  syntax match diffPackageNote /^\%(\%(Binary\|Empty\) file\|File \%(\w\+ \)\=without changes\)\>.*/
  execute 'syntax match diffPackageTitle /^\%' .. nextnonblank(1) .. 'l.*/'
endif

syntax match diffRecordHash /,\%(sha\|md5\|blake2\)\w*=[^,]*,\ze\d*\r\=$/
      \ containedin=diffAdded,diffRemoved

highlight default link diffPackageTitle Title
highlight default link diffPackagePath Directory
highlight default link diffPackageNote Comment
highlight default link diffRecordHash Comment
