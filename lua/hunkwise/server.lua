-- The one running server: starting it, restarting it, and running its commands.
local message = require("hunkwise.message")
local panes = require("hunkwise.panes")
local program = require("hunkwise.program")

local M = {}

local PATIENCE_MS = 60000
local SETTLE_MS = 2000

---@param buf? integer Only if it is attached to this buffer.
---@return vim.lsp.Client?
function M.client(buf)
  return vim.iter(vim.lsp.get_clients({ name = "hunkwise", bufnr = buf })):find(function(client)
    return not client:is_stopped()
  end)
end

---The running server, started first if need be, for commands that need no document.
---@return vim.lsp.Client?
function M.started()
  if M.client() then
    return M.client()
  elseif not program.is_available() then
    return message.warn(program.MISSING)
  end
  local config = vim.deepcopy(vim.lsp.config.hunkwise)
  if type(config.root_dir) ~= "string" then
    config.root_dir = require("hunkwise.workspace").root(0)
  end
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  vim.wait(PATIENCE_MS, function()
    return M.client() ~= nil or not (id and vim.lsp.get_client_by_id(id))
  end, 10)
  return M.client() or message.warn("the server did not start; see :checkhealth hunkwise")
end

function M.restart()
  local running = M.client()
  -- Neovim 0.11 shows an error if an answer comes for a buffer that has been detached.
  vim.wait(SETTLE_MS, function()
    return not running or vim.tbl_isempty(running.requests)
  end, 10)
  for _, client in ipairs(vim.lsp.get_clients({ name = "hunkwise" })) do
    for buf in pairs(vim.deepcopy(client.attached_buffers)) do
      vim.lsp.buf_detach_client(buf, client.id)
    end
    client:stop()
  end
  vim.lsp.enable("hunkwise") -- This attaches the open buffers, since Neovim 0.11.2.
  if vim.fn.has("nvim-0.11.2") == 0 then
    vim.cmd.doautoall("nvim.lsp.enable FileType")
  end
end

---Stops the downloads and comparisons that are going on.
function M.cancel()
  local client = M.client()
  local tokens = vim.tbl_keys(client and client.progress.pending or {})
  for _, token in ipairs(tokens) do
    client:notify("window/workDoneProgress/cancel", { token = token })
  end
  message.info(#tokens == 0 and "nothing to cancel" or "cancelled; what is downloaded is kept")
end

---@class hunkwise.Place What a command acts on.
---@field buf integer
---@field line integer From 0.
---@field last? integer The last line of a range.
---@field path? string The changed file, where the line alone does not tell.

---@param name string
---@param arguments table
---@return lsp.ExecuteCommandParams
local function command(name, arguments)
  return { command = "hunkwise." .. name, arguments = { arguments } }
end

---@param client vim.lsp.Client
---@param name string Without `hunkwise.`.
---@param arguments table
---@param on_result? fun(result: any) Not called if the command fails; the user is told why.
function M.execute(client, name, arguments, on_result)
  client:request("workspace/executeCommand", command(name, arguments), function(err, result)
    if err then
      message.warn(err.message)
    elseif on_result then
      on_result(result)
    end
  end)
end

---The result, waited for; or nil and the reason, which is nil too if the result was null.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@return any result
---@return string? reason
function M.ask(client, method, params)
  local answer, reason = client:request_sync(method, params, PATIENCE_MS)
  if not answer or answer.err then
    return nil, answer and answer.err.message or ("no answer (%s)"):format(reason or "stopped")
  end
  return answer.result
end

---@param place hunkwise.Place
---@param arguments? table
---@return vim.lsp.Client? client
---@return table|string arguments With the place filled in; or without a client, the reason.
local function prepare(place, arguments)
  -- A side may be only the hunks of a file, so the server must not check it as a document.
  local client = M.client(not panes.side(place.buf) and place.buf or nil)
  if not client then
    return nil, "the server is not attached to this buffer; see :checkhealth hunkwise"
  end
  local where = {
    uri = vim.uri_from_bufnr(place.buf),
    position = { line = place.line, character = 0 },
    path = place.path,
    diff = panes.get(place.buf) and panes.open_diff(client, place.buf),
  }
  if panes.get(place.buf) and not where.diff then
    return nil, "this file's diff is gone; open it again to go on with the review"
  end
  return client, vim.tbl_extend("force", where, arguments or {})
end

---The latest background request of each buffer and command.
---@type table<string, table>
local watches = {}

---Asks in the background, to draw the answer. It says nothing of a failure, and drops an answer
---that an edit or a later question has overtaken.
---@param buf integer
---@param name string
---@param on_result fun(result: any)
function M.watch(buf, name, on_result)
  local client, filled = prepare({ buf = buf, line = 0 })
  if not client then
    return
  end
  local key, versions = name .. buf, vim.lsp.util.buf_versions
  local version = versions[buf]
  watches[key] = filled
  client:request("workspace/executeCommand", command(name, filled), function(_, result)
    if watches[key] == filled then
      watches[key] = nil
      if result and vim.api.nvim_buf_is_loaded(buf) and versions[buf] == version then
        on_result(result)
      end
    end
  end, buf)
end

---@param place hunkwise.Place
---@param name string
---@param arguments? table
---@param on_result? fun(result: any)
function M.execute_at(place, name, arguments, on_result)
  local client, filled = prepare(place, arguments)
  if client then
    M.execute(client, name, filled, on_result)
  else
    message.warn(filled)
  end
end

---Waits for the result, so that the next key of an operator or a macro finds the work done.
---@param place hunkwise.Place
---@param name string
---@param arguments? table
---@return any result
---@return boolean ok
function M.wait_at(place, name, arguments)
  local client, filled = prepare(place, arguments)
  if not client then
    message.warn(filled)
    return nil, false
  end
  local result, reason = M.ask(client, "workspace/executeCommand", command(name, filled))
  if reason then
    message.warn(reason)
  end
  return result, not reason
end

return M
