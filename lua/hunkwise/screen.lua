-- Fits text to a number of screen columns.
local M = {}

---Unlike strdisplaywidth() alone, it leaves out what the window would add when it wraps.
---@param text string
---@return integer
function M.width(text)
  if not text:find("[%c\194]") then
    return vim.api.nvim_strwidth(text)
  end
  return vim.fn.strdisplaywidth(text)
end

---A document's text with its control characters spelled out, as `^[`.
---@param text string
---@return string
function M.printable(text)
  return vim.fn.strtrans((text:gsub("%z", "\n"):gsub("\t", " ")))
end

---Splits text after so many columns.
---@param text string
---@param columns integer
---@return string head
---@return string rest
function M.split(text, columns)
  local low, high = 0, math.min(vim.fn.strchars(text, 1), columns)
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if M.width(vim.fn.strcharpart(text, 0, middle, 1)) <= columns then
      low = middle
    else
      high = middle - 1
    end
  end
  local head = vim.fn.strcharpart(text, 0, low, 1)
  return head, text:sub(#head + 1)
end

---Keeps the end, where a path has its file's name.
---@param text string
---@param columns integer
---@return string
function M.shorten(text, columns)
  local over = M.width(text) - math.max(columns, 2)
  return over > 0 and "…" .. select(2, M.split(text, over + 1)) or text
end

---Breaks a line at spaces, or within a word that is too long.
---@param text string
---@param columns integer
---@return string[]
function M.wrap(text, columns)
  local lines = {}
  repeat
    local head, rest = M.split(text, math.max(columns, 2))
    local words = rest:find("^%S") and head:match("^(.*%S) ") or head
    table.insert(lines, words)
    text = text:sub(#words + 1):gsub("^ +", "")
  until text == ""
  return lines
end

---Scrolls the current window until the virtual lines under a line are in it, or the cursor is at
---its top. Neovim keeps only the cursor's own line in view.
---@param row integer From 0.
---@param below integer How many virtual lines it has.
function M.reveal(row, below)
  local view = vim.fn.winsaveview()
  local top = view.topline
  local function is_cut()
    local span = { start_row = top - 1, start_vcol = 0, end_row = row }
    local filler = top == view.topline and view.topfill or 0
    return filler + vim.api.nvim_win_text_height(0, span).all + below > vim.fn.winheight(0)
  end
  while top < view.lnum and is_cut() do
    top = top + 1
  end
  if top ~= view.topline then
    vim.fn.winrestview({ topline = top, topfill = 0 })
  end
end

return M
