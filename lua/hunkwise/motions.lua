-- Moves the cursor by hunks and files, and on into the next file's view.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---Waits for each step, so that a repeated key starts from where the last one led.
---@param place hunkwise.Place
---@param command string
---@param count integer
---@param at_end string What to say if there is nowhere to go.
function M.go(place, command, count, at_end)
  -- A selection or an operator cannot reach into another buffer.
  local stays = vim.fn.mode(true):find("^no") ~= nil or vim.fn.mode():find("^[vV\22]") ~= nil
  local arguments = { count = math.max(1, count), show = not stays }
  local location, ok = server.wait_at(place, command, arguments)
  if not location or (stays and location.uri ~= vim.uri_from_bufnr(place.buf)) then
    return ok and message.info(at_end)
  elseif stays then
    require("hunkwise.places").show(location.uri, location.range.start.line)
  elseif command == "nextUnviewed" then
    M.to_top()
  end
end

---Scrolls the file that was opened to the top, with its lens, so that it can be read from there.
function M.to_top()
  if not vim.wo.diff then
    vim.fn.winrestview({ topline = math.max(1, vim.fn.line(".") - 2) })
  end
end

return M
