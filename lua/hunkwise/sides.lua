-- Shows the old and new side of a file in Neovim's diff mode, in a tab page of their own.
local panes = require("hunkwise.panes")

local M = {}

---The windows of this tab page that show a side.
---@return { old?: integer, new?: integer }
function M.windows()
  local found = {}
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local side = panes.side(vim.api.nvim_win_get_buf(win))
    if side and not found[side] then
      found[side] = win
    end
  end
  return found
end

---@param win integer
---@param title string
local function compare(win, title)
  local buf = vim.api.nvim_win_get_buf(win)
  vim.b[buf].hunkwise_title = title
  vim.api.nvim_win_call(win, function()
    vim.cmd("diffthis | setlocal foldlevel=0")
  end)
  require("hunkwise.bar").show(buf)
  -- Or the window's next buffer would be compared with this one.
  vim.api.nvim_create_autocmd("BufWinLeave", {
    buffer = buf,
    once = true,
    callback = function()
      if vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win) == buf then
        vim.api.nvim_win_call(win, vim.cmd.diffoff)
      end
    end,
  })
end

---@param win integer
---@param uri string
local function put(win, uri)
  vim.api.nvim_win_call(win, function()
    vim.cmd(("silent keepjumps hide buffer %d"):format(vim.uri_to_bufnr(uri)))
  end)
end

---In the tab page of the sides that are being read, or else in a new one.
---@param sides { old: string, new: string, title: string, line: integer }
function M.show(sides)
  local windows = M.windows()
  if not next(windows) then
    vim.cmd("-tab split") -- Before this tab page, since closing one lands on the next.
    windows.old = vim.api.nvim_get_current_win()
  end
  for side, split in pairs({ old = "left", new = "right" }) do
    local beside = windows.old or windows.new
    windows[side] = windows[side]
      or vim.api.nvim_open_win(vim.fn.winbufnr(beside), false, { split = split, win = beside })
  end
  vim.cmd("diffoff!")
  put(windows.old, sides.old)
  put(windows.new, sides.new)
  compare(windows.old, sides.title)
  compare(windows.new, sides.title)
  vim.api.nvim_set_current_win(windows.new)
  vim.api.nvim_win_set_cursor(0, { math.min(sides.line + 1, vim.fn.line("$")), 0 })
end

---A session keeps the windows of sides, but not their diff mode.
function M.restore()
  for _, win in ipairs(vim.api.nvim_list_wins()) do
    local buf = vim.api.nvim_win_get_buf(win)
    if panes.side(buf) then
      local sides = require("hunkwise.server").wait_at({ buf = buf, line = 0 }, "sideBySide")
      compare(win, sides and sides.title or vim.fn.strtrans(panes.get(buf).path))
    end
  end
end

return M
