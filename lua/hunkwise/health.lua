-- :checkhealth hunkwise
local options = require("hunkwise.options")
local program = require("hunkwise.program")

local M = {}

local health = vim.health

local function check_options()
  local given = vim.g.hunkwise or {}
  if type(given) ~= "table" then
    return health.error("vim.g.hunkwise is not a table", "See :help hunkwise-options")
  end
  for name in pairs(given) do
    if not vim.list_contains(options.NAMES, name) then
      local advice = "The options are " .. table.concat(options.NAMES, ", ")
      health.warn(("vim.g.hunkwise.%s is not an option"):format(name), advice)
    end
  end
end

local function check_program()
  local cmd = vim.lsp.config.hunkwise.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    return health.error(("The configured cmd, %s, is not executable"):format(cmd[1]))
  elseif cmd ~= program.start then
    return health.info("The configuration has its own cmd: " .. vim.inspect(cmd))
  end
  local path = program.find()
  if not path then
    health.error("There is no hunkwise on PATH, nor a .venv in " .. program.CHECKOUT, {
      "Run :Hunkwise install",
      "Or run: pipx install " .. vim.fn.shellescape(program.CHECKOUT),
    })
    return program.python() or health.error("There is no Python 3.11 or later on PATH")
  end
  local ok, result = pcall(function()
    return vim.system({ path, "--version" }, { cwd = program.CHECKOUT, text = true }):wait(30000)
  end)
  if ok and result.code == 0 then
    health.ok(("%s at %s"):format(vim.trim(result.stdout), path))
  else
    health.error(("%s does not run: %s"):format(path, ok and result.stderr or result), {
      "Install it again. If it is in the plugin's .venv, delete that and run :Hunkwise install",
    })
  end
end

function M.check()
  health.start("hunkwise")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Hunkwise needs Neovim 0.11 or later")
  end
  if not vim.lsp.is_enabled then -- Before Neovim 0.11.2.
    health.info('The configuration needs vim.lsp.enable("hunkwise") in init.lua')
  elseif vim.lsp.is_enabled("hunkwise") then
    health.ok("The configuration is enabled")
  else
    health.warn("The configuration is not enabled", 'Add vim.lsp.enable("hunkwise") to init.lua')
  end
  check_options()
  check_program()
  local client = require("hunkwise.server").client()
  if client then
    health.ok(("Running; attached buffers: %d"):format(vim.tbl_count(client.attached_buffers)))
  else
    health.info("Not running. It starts with the first diff or RECORD")
  end
  health.info("The server's errors are in " .. vim.lsp.log.get_filename())
end

return M
