-- Finds the `hunkwise` program, and sets it up in the plugin's own folder on request.
local message = require("hunkwise.message")

local M = {}

local WINDOWS = vim.fn.has("win32") == 1

---The plugin's folder. Programs run in it, so that Python imports nothing from the opened one.
M.CHECKOUT = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
M.MISSING = "the server is not installed. Run :Hunkwise install, or put hunkwise on PATH"

local installing = false

---Unlike exepath(), this never finds a program in the working folder by a relative entry.
---@param name string
---@return string?
local function on_path(name)
  for folder in vim.gsplit(vim.env.PATH or "", WINDOWS and ";" or ":", { plain = true }) do
    if folder:find(WINDOWS and "^%a:[/\\]" or "^/") then
      local found = vim.fn.exepath(vim.fs.joinpath(folder, name))
      if found ~= "" then
        return found
      end
    end
  end
end

---@return string?
function M.find()
  local own = vim.fs.joinpath(M.CHECKOUT, ".venv", WINDOWS and "Scripts" or "bin", "hunkwise")
  return on_path("hunkwise") or (vim.fn.executable(own) == 1 and vim.fn.exepath(own) or nil)
end

---Whether there is a server to start. One that the user's `cmd` names is left to Neovim to check.
---@return boolean
function M.is_available()
  return vim.lsp.config.hunkwise.cmd ~= M.start or M.find() ~= nil
end

---The `cmd` of the configuration.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig
function M.start(dispatchers, config)
  local program = M.find() or error("Hunkwise: " .. M.MISSING, 0)
  local spawn = { cwd = M.CHECKOUT, env = config and config.cmd_env }
  return vim.lsp.rpc.start({ program, "serve" }, dispatchers, spawn)
end

---The first Python on PATH that is new enough.
---@return string?
function M.python()
  local check = "import sys; sys.exit(sys.version_info < (3, 11))"
  for _, name in ipairs({ "python3", "python", "py", "python3.13", "python3.12", "python3.11" }) do
    local path = on_path(name)
    if path and vim.system({ path, "-I", "-c", check }, { cwd = M.CHECKOUT }):wait().code == 0 then
      return path
    end
  end
end

---Downloads the server's dependencies, so it is only ever run by a command.
---@param on_success fun()
function M.install(on_success)
  if installing then
    return message.info("already installing")
  end
  local python = M.python()
  if not python then
    return message.warn("installing needs Python 3.11 or later on PATH")
  end
  message.info("installing the server into the plugin's .venv…")
  local command = { python, "-I", "scripts/run.py", "hunkwise", "--version" }
  local finish = vim.schedule_wrap(function(result)
    installing = false
    if result.code ~= 0 then
      return message.warn("installing failed:\n" .. vim.trim(result.stdout .. result.stderr))
    end
    message.info("installed " .. vim.trim(result.stdout))
    on_success()
  end)
  vim.system(command, { cwd = M.CHECKOUT, text = true }, finish)
  installing = true
end

return M
