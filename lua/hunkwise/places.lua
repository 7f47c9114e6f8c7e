-- Finds the buffer of a URI, and the window to show it in.
local panes = require("hunkwise.panes")

local M = {}

---Unlike vim.uri_to_bufnr(), this makes no buffer.
---@param uri string
---@return integer?
function M.loaded_buffer(uri)
  local name = vim.uri_to_fname(uri)
  local real = vim.uv.fs_realpath(name)
  return vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):find(function(buf)
    local own = vim.api.nvim_buf_get_name(buf)
    return own == name or (real ~= nil and vim.uv.fs_realpath(own) == real)
  end)
end

---Goes to the window that a quickfix list's entries open in.
local function leave_list()
  if vim.bo.buftype == "quickfix" then
    vim.cmd.wincmd("p")
  end
  if vim.bo.buftype == "quickfix" then
    vim.cmd("aboveleft new | setlocal bufhidden=wipe")
  end
end

---Goes to a window that shows the buffer, or that may. The two sides of a file are left whole.
---@param buf integer
local function enter_window_for(buf)
  if vim.api.nvim_get_current_buf() == buf then
    return
  elseif vim.fn.bufwinid(buf) ~= -1 then
    return vim.api.nvim_set_current_win(vim.fn.bufwinid(buf))
  end
  leave_list()
  if panes.side(vim.api.nvim_get_current_buf()) then
    local diff = panes.diff_of(vim.api.nvim_get_current_buf())
    local win = vim.fn.win_findbuf(buf)[1] or vim.fn.win_findbuf(diff)[1]
    if win then
      vim.api.nvim_set_current_win(win)
    else
      vim.cmd("tab split | diffoff")
    end
  end
end

---Jumps, so that CTRL-O comes back.
---@param uri string
---@param line? integer From 0.
function M.show(uri, line)
  local buf = M.loaded_buffer(uri) or vim.uri_to_bufnr(uri)
  enter_window_for(buf)
  vim.cmd("normal! m'")
  if vim.api.nvim_get_current_buf() ~= buf then
    -- The name of a view is long, and saying it would ask for Enter.
    vim.cmd(("silent keepjumps hide buffer %d"):format(buf))
    vim.bo[buf].buflisted = not panes.get(buf)
  end
  if line then
    vim.api.nvim_win_set_cursor(0, { math.min(line + 1, vim.fn.line("$")), 0 })
    vim.cmd("normal! zv")
  end
end

return M
