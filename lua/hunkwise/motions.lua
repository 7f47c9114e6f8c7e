-- Moves the cursor by hunks and files.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param place hunkwise.Place
---@param command string
---@param count integer
---@param at_end string What to say if there is nowhere to go.
function M.go(place, command, count, at_end)
  local location, ok = server.wait_at(place, command, { count = math.max(1, count) })
  if not location then
    return ok and message.info(at_end)
  end
  if place.buf ~= vim.api.nvim_get_current_buf() then -- From the quickfix window.
    local win = vim.fn.bufwinid(place.buf)
    vim.api.nvim_set_current_win(
      win ~= -1 and win or vim.api.nvim_open_win(place.buf, false, { split = "above" })
    )
  end
  vim.cmd("normal! m'")
  vim.api.nvim_win_set_cursor(0, { location.range.start.line + 1, 0 })
  vim.cmd("normal! zv")
end

return M
