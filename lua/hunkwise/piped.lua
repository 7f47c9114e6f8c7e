-- A diff on standard input, as from `git log -p | nvim -`.
local M = {}

local COLOURS = [[\%(\e\[[0-9;]*m\)*]]
local DIFF = "^" .. COLOURS .. [[\%(diff --git \|@@\+ -\d\)]]
local GRAPH = [[\%^\%(\e\[[0-9;]*m\|[*| ]\)\+\%(commit \)\=\x\{7,}]]

---@param pattern string
---@return boolean
local function has(pattern)
  return vim.fn.search([[\C]] .. pattern, "cnw") > 0
end

---For the current buffer, once Neovim has read it and looked for its filetype.
function M.on_read()
  -- Neovim goes by the first line, so it misses `--oneline`, `--stat`, `--graph` and colours.
  if vim.bo.filetype == "" and (has(DIFF) or (has(GRAPH) and has("diff --git "))) then
    vim.bo.filetype = "diff"
  end
  -- As in a pager, there is nothing to save until the user edits it.
  if require("hunkwise.untitled").is_named(0) then
    vim.bo.modified = false
  end
end

return M
