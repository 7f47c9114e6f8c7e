" A space before a typed + or - would make the line context.
setlocal noautoindent nosmartindent nocindent
let b:undo_ftplugin = get(b:, 'undo_ftplugin', '') .. ' | setlocal autoindent< smartindent< cindent<'
