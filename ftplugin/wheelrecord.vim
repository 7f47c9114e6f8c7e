if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

" A RECORD is somebody else's text, and a row that is wrapped is broken.
setlocal nomodeline textwidth=0
let b:undo_ftplugin = 'setlocal modeline< textwidth<'
