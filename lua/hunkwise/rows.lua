-- Conceals the digests of RECORD rows, so that a row's path and hint are on screen.
--
-- Neovim wraps a line as if nothing were concealed, which leaves an empty screen line after most
-- rows. So 'wrap' is off while rows are in view, and virtual lines hold whatever that cuts off.
local screen = require("hunkwise.screen")

local M = {}

local CONCEALED = "…"
---Also the 'showbreak' of a window whose 'wrap' we turned off. Splits inherit the two together.
local CONTINUED = "  ↪ "

---@alias hunkwise.Digest { row: integer, from: integer, to: integer, tint?: string }

---Where the digests are, and the tint of their lines.
local digests = vim.api.nvim_create_namespace("hunkwise.digests")
local group = vim.api.nvim_create_augroup("hunkwise.rows", {})

---What is drawn depends on a window's width and cursor, so each has a namespace of its own.
---@param win integer
---@return integer
local function namespace_of(win)
  local namespace = vim.api.nvim_create_namespace("hunkwise.rows." .. win)
  if #(vim.api.nvim__ns_get(namespace).wins or {}) == 0 then
    vim.api.nvim__ns_set(namespace, { wins = { win } })
  end
  return namespace
end

---The rows of the buffer that the current window has room for, outside closed folds.
---@return integer[]
local function rows_in_view()
  local rows, line = {}, vim.fn.line("w0")
  for _ = 1, vim.fn.winheight(0) do
    if line <= vim.fn.line("$") and vim.fn.foldclosed(line) == -1 then
      table.insert(rows, line - 1)
    end
    line = math.max(line, vim.fn.foldclosedend(line)) + 1
  end
  return rows
end

---@param row integer
---@return hunkwise.Digest?
local function digest_in(row)
  local marks =
    vim.api.nvim_buf_get_extmarks(0, digests, { row, 0 }, { row, -1 }, { details = true })
  local _, _, from, mark = unpack(marks[1] or {})
  if mark and mark.end_row == row and mark.end_col > from then
    return { row = row, from = from, to = mark.end_col, tint = mark.hl_group }
  end
end

---@param row integer
---@param digest hunkwise.Digest
---@return boolean
local function has_finding(row, digest)
  return vim.iter(vim.diagnostic.get(0, { lnum = row })):any(function(found)
    return found.severity <= vim.diagnostic.severity.WARN
      or (digest.from <= found.col and found.col < digest.to)
  end)
end

---@param row integer
---@return string
local function hint_of(row)
  local range =
    { start = { line = row, character = 0 }, ["end"] = { line = row + 1, character = 0 } }
  for _, found in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0, range = range })) do
    local hint = found.inlay_hint
    if hint.position.line == row and type(hint.label) == "string" then
      return (hint.paddingLeft and " " or "") .. hint.label
    end
  end
  return ""
end

---Draws what does not fit of a line under it. A hint that does not fit goes there whole.
---@param namespace integer
---@param row integer
---@param text string As it is shown.
---@param columns integer
---@return integer height
local function continue(namespace, row, text, columns)
  local shift, hint = vim.fn.winsaveview().leftcol, hint_of(row)
  local spare = columns + shift - screen.width(text)
  if spare >= screen.width(hint) then
    return 0
  end
  local colour = ({ ["+"] = "Added", ["-"] = "Removed" })[text:sub(1, 1)] or "Normal"
  local lines, room = {}, math.max(8, columns - screen.width(CONTINUED))
  local head, rest = screen.split(text, columns + shift)
  while rest ~= "" and #lines < vim.o.lines do
    head, rest = screen.split(rest, room)
    table.insert(lines, { { CONTINUED, "NonText" }, { screen.printable(head), colour } })
  end
  if #lines > 0 and screen.width(head .. hint) <= room then
    table.insert(lines[#lines], { hint, "HunkwiseHint" })
  elseif hint ~= "" then
    for _, part in ipairs(screen.wrap(vim.trim(hint), room)) do
      table.insert(lines, { { CONTINUED, "NonText" }, { part, "HunkwiseHint" } })
    end
  end
  local mark = { virt_lines = lines }
  if 0 < spare and spare <= columns then
    mark.virt_text, mark.virt_text_win_col = { { (" "):rep(spare) } }, columns - spare
    mark.hl_mode = "combine"
  end
  vim.api.nvim_buf_set_extmark(0, namespace, row, 0, mark)
  return #lines
end

---@param has_rows boolean
---@param columns integer
local function set_options(has_rows, columns)
  local window = vim.wo[0][0]
  if has_rows and window.conceallevel ~= 2 then
    window.conceallevel, window.concealcursor = 2, "nvic"
  end
  -- With the cursor past the edge, scrolling sideways would hide the start of every line.
  local unwraps = has_rows and vim.fn.virtcol(".") <= columns
  if unwraps and window.wrap then
    window.wrap, window.showbreak = false, CONTINUED
  elseif not unwraps and window.showbreak == CONTINUED then
    window.wrap, window.showbreak = true, ""
  end
end

---For the current window.
local function lay_out()
  local win, cursor = vim.api.nvim_get_current_win(), vim.fn.line(".") - 1
  local namespace, rows = namespace_of(win), rows_in_view()
  local has_rows = vim.iter(rows):any(digest_in)
  local columns = vim.fn.winwidth(0) - vim.fn.getwininfo(win)[1].textoff
  vim.api.nvim_buf_clear_namespace(0, namespace, 0, -1)
  set_options(has_rows, columns)
  for _, row in ipairs(has_rows and rows or {}) do
    local text, digest = vim.fn.getline(row + 1), digest_in(row)
    local leaves_gap = vim.wo.wrap and screen.width(text .. hint_of(row)) > columns
    if digest and row ~= cursor and not leaves_gap and not has_finding(row, digest) then
      local mark = { end_col = digest.to, conceal = CONCEALED, hl_group = digest.tint }
      vim.api.nvim_buf_set_extmark(0, namespace, row, digest.from, mark)
      text = text:sub(1, digest.from) .. CONCEALED .. text:sub(digest.to + 1)
    end
    if not vim.wo.wrap and (digest or vim.wo.showbreak == CONTINUED) then
      local height = continue(namespace, row, text, columns)
      if height > 0 and row == cursor then
        screen.reveal(row, height)
      end
    end
  end
end

---@param buf integer
function M.lay_out(buf)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    vim.api.nvim_win_call(win, lay_out)
  end
end

---@type table<integer, true>
local watched = {}

---Takes the digests of some lines, in place of those that they had.
---@param buf integer
---@param first integer
---@param last integer Excluded.
---@param found hunkwise.Digest[]
function M.set(buf, first, last, found)
  if not require("hunkwise.options").is_on("conceal") or not (watched[buf] or found[1]) then
    return
  end
  watched[buf] = true
  vim.api.nvim_buf_clear_namespace(buf, digests, first, last)
  for _, digest in ipairs(found) do
    local mark = { end_col = digest.to, hl_group = digest.tint, priority = 0 }
    vim.api.nvim_buf_set_extmark(buf, digests, digest.row, digest.from, mark)
  end
  M.lay_out(buf)
end

---@param buf integer
function M.detach(buf)
  if watched[buf] then
    watched[buf] = nil
    vim.api.nvim_buf_clear_namespace(buf, digests, 0, -1)
    M.lay_out(buf)
  end
end

local function lay_out_tab()
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if watched[vim.api.nvim_win_get_buf(win)] then
      vim.api.nvim_win_call(win, lay_out)
    end
  end
end

local MOVES = { "CursorMoved", "CursorMovedI", "WinScrolled", "TextChanged", "TextChangedI" }
vim.api.nvim_create_autocmd(MOVES, { group = group, callback = lay_out_tab })

-- Findings and hints are in place only after these, and a sign changes the width.
local is_due = false
vim.api.nvim_create_autocmd({ "DiagnosticChanged", "LspRequest", "BufWinEnter", "TabEnter" }, {
  group = group,
  callback = function()
    if not is_due and next(watched) then
      is_due = true
      vim.defer_fn(function()
        is_due = false
        lay_out_tab()
      end, 30)
    end
  end,
})

return M
