-- The changed files and the notes of a diff as quickfix lists, which follow the review.
local server = require("hunkwise.server")

local M = {}

---@alias hunkwise.ListKind "files"|"all"|"notes"
---@alias hunkwise.Row { label: string, text: string, line?: integer, entry?: hunkwise.Entry }

---@class hunkwise.Entry What a row stands for.
---@field path? string
---@field readable? boolean
---@field elsewhere? boolean Whether the diff does not show it.
---@field note? string A note's id.
---@field signal? integer Which signal of a package.

local CONTRADICTED = "✗ Contradicted"

---@param file table One of the `files` of `changedFiles`.
---@return hunkwise.Row
local function file_row(file)
  local facts = vim.tbl_filter(function(fact)
    return fact ~= ""
  end, { file.label, file.detail, file.shown and "" or "(not shown)" })
  local label = (file.viewed and "✓ " or "  ") .. file.heading
  if file.verdict == "contradicted" then
    label = CONTRADICTED .. (file.viewed and " ✓" or "")
  end
  local elsewhere = not file.shown or type(file.packageLine) == "number"
  local entry = { path = file.path, readable = file.readable, elsewhere = elsewhere }
  return { label = label, text = table.concat(facts, "  "), line = file.line, entry = entry }
end

---@param files table[] Those of one commit, or of none.
---@param all boolean Whether to list the files of collapsed groups too.
---@return hunkwise.Row[]
local function group_rows(files, all)
  local rows, groups = {}, {}
  for _, file in ipairs(files) do
    local stands_out = file.verdict == "contradicted" or file.heading ~= file.group
    if file.collapsed and not all and not stands_out then
      if not groups[file.heading] then
        groups[file.heading] = { files = 0, viewed = 0, line = file.line }
        table.insert(rows, groups[file.heading])
      end
      local group = groups[file.heading]
      group.files, group.viewed = group.files + 1, group.viewed + (file.viewed and 1 or 0)
    else
      table.insert(rows, file_row(file))
    end
  end
  for name, group in pairs(groups) do
    group.label = (group.viewed == group.files and "✓ " or "  ") .. name
    group.text = group.files == 1 and "1 file" or ("%d files"):format(group.files)
  end
  return rows
end

---@param signal table
---@return hunkwise.Row
local function signal_row(signal)
  local entry = signal.index and { signal = signal.index, elsewhere = true }
  return { label = "! Signal", text = signal.message, line = signal.line, entry = entry }
end

---@param items table[] Files or signals.
---@param package? table Without one, those of the diff itself are taken.
---@return table[]
local function inside(items, package)
  return vim.tbl_filter(function(item)
    return (item.packageLine or vim.NIL) == (package and package.line or vim.NIL)
  end, items)
end

---@param changes table
---@param package table
---@param all boolean
---@return hunkwise.Row[]
local function package_rows(changes, package, all)
  local label = package.verdict == "contradicted" and CONTRADICTED or "Package"
  local text = package.detail == "" and package.label or package.label .. " · " .. package.detail
  local rows = { { label = label, text = text, line = package.line } }
  vim.list_extend(rows, vim.tbl_map(signal_row, inside(changes.signals, package)))
  return vim.list_extend(rows, group_rows(inside(changes.files, package), all))
end

---@param changes table The result of `changedFiles`.
---@param all boolean
---@return string title
---@return hunkwise.Row[]
local function file_rows(changes, all)
  local rows, commits, run = {}, {}, {}
  for _, file in ipairs(changes.files) do
    if file.verdict == "contradicted" then
      table.insert(rows, file_row(file)) -- First as well, since the list may be long.
    end
  end
  vim.list_extend(rows, vim.tbl_map(signal_row, inside(changes.signals)))
  for _, commit in ipairs(changes.commits or {}) do
    local text = commit.detail == "" and commit.subject or commit.subject .. " · " .. commit.detail
    local label = commit.id == "" and "Patch" or commit.id
    commits[commit.line] = { label = label, text = text, line = commit.line }
  end
  local own = inside(changes.files)
  for index, file in ipairs(own) do
    table.insert(run, file)
    local following = own[index + 1]
    if not following or following.commitLine ~= file.commitLine then
      vim.list_extend(rows, { commits[file.commitLine] })
      vim.list_extend(rows, group_rows(run, all))
      run = {}
    end
  end
  for _, package in ipairs(changes.packages or {}) do
    vim.list_extend(rows, package_rows(changes, package, all))
  end
  if changes.total > #changes.files then
    local text = ("… and %d more files"):format(changes.total - #changes.files)
    table.insert(rows, { label = "  Left out", text = text })
  end
  local name = changes.title ~= "" and changes.title or "Changed files"
  return ("%s: %d of %d viewed"):format(name, changes.viewed, changes.total), rows
end

---@param note table One of the result of `notes`.
---@return string
function M.note_text(note)
  local where = type(note.path) == "string" and note.path ~= "" and note.path .. ": " or ""
  local is_lost = type(note.line) ~= "number"
  local lost = is_lost and (" (%s: %s)"):format(note.absence, note.lineText) or ""
  return (("%s%s%s"):format(where, note.text, lost):gsub("%c", " "))
end

---@param notes table[]
---@return string title
---@return hunkwise.Row[]
local function note_rows(notes)
  return "Notes",
    vim.tbl_map(function(note)
      local is_lost = type(note.line) ~= "number"
      local has_file = is_lost and note.path ~= ""
      local entry = has_file and { path = note.path, elsewhere = true, note = note.id } or nil
      local line = is_lost and note.homeLine or note.line
      return { label = "✎ Note", text = M.note_text(note), line = line, entry = entry }
    end, notes)
end

---As Neovim would show the entries, but in columns.
---@param window { id: integer, start_idx: integer, end_idx: integer }
---@return string[]
local function render(window)
  local items = vim.fn.getqflist({ id = window.id, items = 0 }).items
  local labels, digits = 0, 0
  for _, item in ipairs(items) do
    labels = math.max(labels, vim.fn.strdisplaywidth(item.module))
    digits = math.max(digits, #tostring(item.lnum))
  end
  return vim.tbl_map(function(item)
    local line = item.lnum > 0 and item.lnum or ""
    return vim.fn.printf("%-*S |%*s| %s", labels, item.module, digits, line, item.text)
  end, vim.list_slice(items, window.start_idx, window.end_idx))
end

---@param buf integer
---@param kind hunkwise.ListKind
---@param on_list fun(list: vim.fn.setqflist.what)
local function build(buf, kind, on_list)
  local command = kind == "notes" and "notes" or "changedFiles"
  server.execute_at({ buf = buf, line = 0 }, command, nil, function(result)
    if not vim.api.nvim_buf_is_valid(buf) then
      return
    end
    local title, rows = (kind == "notes" and note_rows or file_rows)(result, kind == "all")
    on_list({
      title = title,
      context = { hunkwise = { buf = buf, kind = kind } },
      quickfixtextfunc = render,
      items = vim.tbl_map(function(row)
        local lnum = row.line and row.line + 1
        return {
          bufnr = lnum and buf,
          lnum = lnum,
          module = row.label,
          text = row.text,
          user_data = row.entry,
        }
      end, rows),
    })
  end)
end

---@param number integer A list's place in the stack, or 0 for the current one.
---@return { buf: integer, kind: hunkwise.ListKind }? origin Nil unless the list is ours.
---@return integer id
local function origin_of(number)
  local list = vim.fn.getqflist({ nr = number, id = 0, context = 0 })
  return type(list.context) == "table" and list.context.hunkwise or nil, list.id
end

---@param buf integer
---@param kind hunkwise.ListKind
function M.open(buf, kind)
  local panes, client = require("hunkwise.panes"), server.client()
  if client and panes.get(buf) then
    panes.open_diff(client, buf)
  end
  build(panes.diff_of(buf), kind, function(list)
    if #list.items == 0 then
      return require("hunkwise.message").info(kind == "notes" and "no notes" or "no changed files")
    end
    local is_current = vim.deep_equal(origin_of(0), list.context.hunkwise)
    vim.fn.setqflist({}, is_current and "r" or " ", list)
    vim.cmd("botright copen")
    vim.cmd("setlocal breakindent breakindentopt=shift:4 linebreak")
    require("hunkwise.picking").attach()
  end)
end

---Replaces a list's entries, and keeps its current one and the cursor in its window.
---@param id integer
---@param list vim.fn.setqflist.what
local function replace(id, list)
  local old = vim.fn.getqflist({ id = id, idx = 0, winid = 0 })
  local view = old.winid ~= 0 and vim.api.nvim_win_call(old.winid, vim.fn.winsaveview)
  list.id, list.idx = id, #list.items > 0 and math.max(1, math.min(old.idx, #list.items)) or nil
  vim.fn.setqflist({}, "r", list)
  if view then
    vim.api.nvim_win_call(old.winid, function()
      vim.fn.winrestview(view)
    end)
  end
end

---@param buf integer
function M.refresh(buf)
  for number = 1, server.client(buf) and vim.fn.getqflist({ nr = "$" }).nr or 0 do
    local origin, id = origin_of(number)
    if origin and origin.buf == buf then
      build(buf, origin.kind, function(list)
        replace(id, list)
      end)
    end
  end
end

---What an entry of the current list stands for, if the list is ours.
---@param index integer
---@return hunkwise.Place? place
---@return hunkwise.Entry entry
function M.place_of(index)
  local origin = origin_of(0)
  if not (origin and vim.api.nvim_buf_is_valid(origin.buf)) then
    return nil, {}
  end
  local item = vim.fn.getqflist({ idx = index, items = 0 }).items[1] or { lnum = 0 }
  local entry = item.user_data or {}
  return { buf = origin.buf, line = math.max(0, item.lnum - 1), path = entry.path }, entry
end

---The place of the entry under the cursor, if the current window shows one of our lists.
---@return hunkwise.Place?
function M.place()
  return vim.fn.win_gettype() == "quickfix" and M.place_of(vim.fn.line(".")) or nil
end

local namespace = vim.api.nvim_create_namespace("hunkwise.quickfix")
vim.api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, win)
    return vim.fn.win_gettype(win) == "quickfix" and origin_of(0) ~= nil
  end,
  on_line = function(_, _, buf, row)
    local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
    if vim.startswith(line, CONTRADICTED) then
      -- Drawn over the text, since the current entry's colour would be unreadable on red.
      local label = { { line:match("^[^|]*"), "HunkwiseContradicted" } }
      local mark = { virt_text = label, virt_text_pos = "overlay", ephemeral = true }
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, mark)
    elseif vim.startswith(line, "✓") then
      local mark = { end_col = #line, hl_group = "HunkwiseUnchanged", ephemeral = true }
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, mark)
    end
  end,
})

return M
