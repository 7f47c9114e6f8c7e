" The RECORD of a wheel: rows of path,algorithm=digest,size
if exists('b:current_syntax')
  finish
endif

syntax match wheelrecordPath /^\%("\%([^"]\|""\)*"\|[^,]*\)/ nextgroup=wheelrecordHash
syntax match wheelrecordHash /,[^,]*,/ contained nextgroup=wheelrecordSize
syntax match wheelrecordSize /\d\+/ contained

highlight default link wheelrecordPath Identifier
highlight default link wheelrecordHash Comment
highlight default link wheelrecordSize Number

let b:current_syntax = 'wheelrecord'
