-- Opens what an entry of our quickfix lists stands for, where a line of the diff is not enough.
local quickfix = require("hunkwise.quickfix")
local server = require("hunkwise.server")

local M = {}

---The list and the entry that were last gone to.
local visited = ""

---@return boolean is_new
function M.visit()
  local list, before = vim.fn.getqflist({ id = 0, idx = 0 }), visited
  visited = ("%d %d"):format(list.id, list.idx)
  return visited ~= before
end

---@param id string
local function go_to_note(id)
  local notes = server.wait_at({ buf = vim.api.nvim_get_current_buf(), line = 0 }, "notes")
  for _, note in ipairs(notes or {}) do
    if note.id == id and type(note.line) == "number" then
      vim.api.nvim_win_set_cursor(0, { note.line + 1, 0 })
    end
  end
end

---@param place hunkwise.Place
---@param entry hunkwise.Entry
local function open(place, entry)
  if entry.signal then
    server.wait_at(place, "openSignal", { index = entry.signal, show = true })
  elseif server.wait_at(place, "openFile", { show = true }) and entry.note then
    go_to_note(entry.note)
  end
end

---Enter in the quickfix window. One who reads side by side goes on doing so.
local function pick()
  local index = vim.fn.line(".")
  local place, entry = quickfix.place_of(index)
  vim.fn.setqflist({}, "a", { idx = index })
  M.visit()
  if entry.readable and next(require("hunkwise.sides").windows()) then
    server.wait_at(place, "sideBySide", { show = true })
  elseif entry.elsewhere then
    open(place, entry)
  else
    require("hunkwise.places").show(vim.uri_from_bufnr(place.buf), place.line)
    require("hunkwise.motions").to_top()
  end
end

---For the quickfix window, which other lists share.
function M.attach()
  M.visit()
  if vim.fn.maparg("<CR>", "n") == "" and require("hunkwise.options").is_on("keys") then
    vim.keymap.set("n", "<Plug>(hunkwise-pick)", pick, { buffer = true })
    vim.keymap.set("n", "<CR>", function()
      local is_ours = vim.fn.win_gettype() == "quickfix" and quickfix.place_of(vim.fn.line("."))
      return is_ours and "<Plug>(hunkwise-pick)" or "<CR>"
    end, { buffer = true, expr = true, desc = "Hunkwise: open the entry" })
  end
end

-- :cnext and its kin have no event, and can only go to a line of the diff.
vim.api.nvim_create_autocmd("CursorMoved", {
  group = vim.api.nvim_create_augroup("hunkwise.picking", {}),
  nested = true,
  callback = function(event)
    if not M.visit() then
      return
    end
    local place, entry = quickfix.place_of(vim.fn.getqflist({ idx = 0 }).idx)
    local is_there = place and place.buf == event.buf and place.line == vim.fn.line(".") - 1
    if is_there and entry.elsewhere then
      open(place, entry)
    end
  end,
})

return M
