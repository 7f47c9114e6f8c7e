-- Shows the old and new side of a file in Neovim's diff mode, in a tab page of their own.
local M = {}

local loading = false

---A side may be only the hunks of a file, so it must not be checked as if it were whole.
---@return boolean
function M.is_loading()
  return loading
end

---@param uri string
---@return integer
local function load(uri)
  local buf = vim.uri_to_bufnr(uri)
  loading = true
  local ok, reason = pcall(vim.fn.bufload, buf)
  loading = false
  assert(ok, reason)
  return buf
end

---@param label string
local function compare_window(label)
  vim.cmd.diffthis()
  -- The label is a document's text. Through a variable, a `%` in it is not evaluated.
  vim.w.hunkwise_side = label
  vim.wo[0][0].winbar = "%{get(w:, 'hunkwise_side', '')}"
  -- A buffer remembers its last window's options, and would have them at its next visit.
  local win = vim.api.nvim_get_current_win()
  vim.api.nvim_create_autocmd({ "BufWinLeave", "WinClosed" }, {
    buffer = 0,
    once = true,
    callback = function(event)
      if vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win) == event.buf then
        vim.api.nvim_win_call(win, function()
          vim.cmd("diffoff | setlocal winbar<")
        end)
      end
    end,
  })
end

---@param sides { old: string, new: string, title: string }
function M.show(sides)
  local old, new = load(sides.old), load(sides.new)
  -- Before this tab page, since closing one lands on the next.
  vim.cmd("-tab split")
  vim.api.nvim_win_set_buf(0, old)
  compare_window("Old: " .. sides.title)
  vim.api.nvim_open_win(new, true, { split = "right" })
  compare_window("New: " .. sides.title)
end

return M
