-- Commands that read or download wheels.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param location lsp.Location
local function open(location)
  require("hunkwise.views").open(location.uri)
end

---A path starts at Neovim's working folder, which the server does not know.
---@param word string A path, or `name==version`.
---@return string
local function wheel(word)
  local path = vim.fn.fnamemodify(word, ":p")
  return word:find("==", 1, true) and not vim.uv.fs_stat(path) and word or vim.uri_from_fname(path)
end

---@param command string
---@param arguments table
local function open_result(command, arguments)
  local client = server.started()
  if client then
    server.execute(client, command, arguments, open)
  end
end

---@param old string
---@param new string
function M.compare(old, new)
  open_result("compareWheels", { old = wheel(old), new = wheel(new) })
end

---@param name string
function M.record(name)
  open_result("openRecord", { wheel = wheel(name) })
end

---@param place hunkwise.Place
function M.complete_diff(place)
  server.execute_at(place, "completeDiff", nil, open)
end

---@param place hunkwise.Place
function M.fetch(place)
  server.execute_at(place, "fetchWheels", nil, function()
    message.info("both wheels are available")
  end)
end

return M
