-- Draws notes as virtual lines under their lines, with a sign beside each line of a range.
local panes = require("hunkwise.panes")
local screen = require("hunkwise.screen")

local M = {}

local LEAD, MORE = "┃ ✎ ", "┃   "

local namespace = vim.api.nvim_create_namespace("hunkwise.notes")
local gaps = vim.api.nvim_create_namespace("hunkwise.notes.gaps")

---@class hunkwise.Drawn
---@field id string
---@field text string
---@field mark integer The extmark of its virtual lines, which follows edits.
---@field height integer

---@type table<integer, hunkwise.Drawn[]>
local drawn = {}

---@param buf integer
---@param note hunkwise.Drawn
---@return integer
local function row_of(buf, note)
  local row = vim.api.nvim_buf_get_extmark_by_id(buf, namespace, note.mark, {})[1]
  return math.min(row or 0, vim.api.nvim_buf_line_count(buf) - 1)
end

---Wraps a buffer's notes to the narrowest of its windows.
---@param buf integer
local function fit(buf)
  local widths = vim.tbl_map(vim.api.nvim_win_get_width, vim.fn.win_findbuf(buf))
  local columns = math.min(vim.o.columns, unpack(widths)) - screen.width(LEAD)
  for _, note in ipairs(drawn[buf]) do
    local lines = {}
    for paragraph in vim.gsplit(note.text, "\r?\n") do
      for _, line in ipairs(screen.wrap(screen.printable(paragraph), columns)) do
        table.insert(lines, {
          { #lines == 0 and LEAD or MORE, { "HunkwiseNote", "HunkwiseNoteSign" } },
          { line .. (" "):rep(columns - screen.width(line)), "HunkwiseNote" },
        })
      end
    end
    note.height = #lines
    local mark = { id = note.mark, virt_lines = lines, virt_lines_leftcol = true }
    vim.api.nvim_buf_set_extmark(buf, namespace, row_of(buf, note), 0, mark)
  end
end

---For each line of a window in diff mode, its place when filler lines are counted.
---@param win integer
---@return integer[]
local function levels(win)
  return vim.api.nvim_win_call(win, function()
    local found = {}
    for line = 1, vim.fn.line("$") do
      found[line] = (found[line - 1] or 0) + vim.fn.diff_filler(line) + 1
    end
    return found
  end)
end

---Opens the folds over one side's notes, and puts as many empty lines across from them.
---@param win integer
---@param other integer
local function keep_level(win, other)
  local buf, across = vim.api.nvim_win_get_buf(win), vim.api.nvim_win_get_buf(other)
  vim.api.nvim_buf_clear_namespace(across, gaps, 0, -1)
  if #(drawn[buf] or {}) == 0 then
    return
  end
  local ours, theirs = levels(win), levels(other)
  for _, note in ipairs(drawn[buf]) do
    local line, beside = row_of(buf, note) + 1, 0
    while (theirs[beside + 1] or math.huge) <= ours[line] do
      beside = beside + 1
    end
    vim.api.nvim_buf_set_extmark(across, gaps, math.max(0, beside - 1), 0, {
      virt_lines = vim.fn["repeat"]({ { { "" } } }, note.height),
      virt_lines_above = beside == 0,
    })
    for each, at in pairs({ [win] = line, [other] = beside }) do
      vim.api.nvim_win_call(each, function()
        if vim.fn.foldclosed(at) ~= -1 then
          vim.cmd(at .. "foldopen!")
        end
      end)
    end
  end
end

---A note under the window's last line would be out of sight while the cursor is on its line.
local function reveal_at_cursor()
  local buf, row, height = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1, 0
  for _, note in ipairs(drawn[buf] or {}) do
    height = height + (row_of(buf, note) == row and note.height or 0)
  end
  if height > 0 then
    screen.reveal(row, height)
  end
end

---Fits the notes of this tab page to its windows.
function M.lay_out()
  for _, buf in ipairs(vim.fn.tabpagebuflist()) do
    if drawn[buf] then
      fit(buf)
    end
  end
  local sides = require("hunkwise.sides").windows()
  if sides.old and sides.new then
    keep_level(sides.old, sides.new)
    keep_level(sides.new, sides.old)
  end
  reveal_at_cursor()
end

---@param buf integer
function M.clear(buf)
  drawn[buf] = nil
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

---@param buf integer
---@param notes table[] The result of `notes`.
local function draw(buf, notes)
  local before, bottom = {}, vim.api.nvim_buf_line_count(buf) - 1
  for _, note in ipairs(drawn[buf] or {}) do
    before[note.id] = note.text
  end
  M.clear(buf)
  drawn[buf] = {}
  local written
  for index, note in ipairs(notes) do
    local is_lost = type(note.line) ~= "number"
    local first = math.min(is_lost and note.homeLine or note.line, bottom)
    local last = is_lost and first or math.min(note.endLine, bottom)
    if last > first then
      local sign = { end_row = last, sign_text = "┃", sign_hl_group = "HunkwiseNoteSign" }
      sign.priority = 5 -- Under the signs of findings.
      vim.api.nvim_buf_set_extmark(buf, namespace, first, 0, sign)
    end
    local text = note.text .. (is_lost and ("\n(%s: %s)"):format(note.absence, note.lineText) or "")
    local mark = vim.api.nvim_buf_set_extmark(buf, namespace, last, 0, {})
    drawn[buf][index] = { id = note.id, text = text, mark = mark, height = 0 }
    local cursor = buf == vim.api.nvim_get_current_buf() and vim.fn.line(".") - 1 or -1
    if before[note.id] ~= text and first <= cursor and cursor <= last then
      written = drawn[buf][index]
    end
  end
  fit(buf)
  if panes.side(buf) then
    M.lay_out()
  end
  if written then
    screen.reveal(row_of(buf, written), written.height)
  end
end

---@param buf integer
function M.refresh(buf)
  if require("hunkwise.options").is_on("notes") then
    require("hunkwise.server").watch(buf, "notes", function(notes)
      draw(buf, notes)
    end)
  end
end

local group = vim.api.nvim_create_augroup("hunkwise.notes", {})
vim.api.nvim_create_autocmd({ "WinResized", "VimResized", "BufWinEnter", "TabEnter" }, {
  group = group,
  callback = vim.schedule_wrap(function()
    M.lay_out()
  end),
})
vim.api.nvim_create_autocmd("BufUnload", {
  group = group,
  callback = function(event)
    drawn[event.buf] = nil
  end,
})
vim.api.nvim_create_autocmd("CursorMoved", { group = group, callback = reveal_at_cursor })
-- Hints come again after each new note, and may make the lines above it wrap.
vim.api.nvim_create_autocmd("LspRequest", {
  group = group,
  callback = function(event)
    local request = event.data.request
    local is_hints = request.type == "complete" and request.method == "textDocument/inlayHint"
    if is_hints and #(drawn[event.buf] or {}) > 0 then
      vim.schedule(function()
        vim.cmd.redraw() -- Neovim places hints only as it draws.
        reveal_at_cursor()
      end)
    end
  end,
})

return M
