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

---Asks for two of the wheels nearby. The server puts them in the order of their versions.
function M.pick_and_compare()
  local paths = {}
  for _, pattern in ipairs({ "*.whl", "*/*.whl", "*.tar.gz", "*/*.tar.gz" }) do
    vim.list_extend(paths, vim.fn.glob(pattern, true, true))
  end
  if #paths < 2 then
    return message.warn("there are no two wheels here to pick from; use :Hunkwise compare OLD NEW")
  end
  local function pick(prompt, without, on_path)
    local others = vim.tbl_filter(function(path)
      return path ~= without
    end, paths)
    vim.ui.select(others, { prompt = prompt, format_item = vim.fn.strtrans }, function(path)
      return path and on_path(path)
    end)
  end
  pick("Compare:", nil, function(one)
    pick("With:", one, function(other)
      open_result("compareWheels", { old = wheel(one), new = wheel(other), ordered = true })
    end)
  end)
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
---@param all boolean In a lock diff, whether to read the wheels of every platform.
function M.fetch(place, all)
  server.execute_at(place, "fetchWheels", { all = all }, function(result)
    local say = result.failures and result.failures[1] and message.warn or message.info
    say(result.message or "both wheels are available")
  end)
end

return M
