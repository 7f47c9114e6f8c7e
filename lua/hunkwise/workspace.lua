-- Which buffers the server gets, and which folders it is told about.
local message = require("hunkwise.message")
local program = require("hunkwise.program")

local M = {}

---@alias hunkwise.Origin { folder: string, commit?: string }

local MARKERS = { ".git", ".hg", ".svn", ".pc", "pyproject.toml" }

local told_missing = false

---Mail and git's buffers are ours only with a patch in them, so a plain commit starts no server.
---@param buf integer
---@return boolean
local function is_ours(buf)
  if
    not vim.list_contains({ "git", "gitcommit", "gitsendemail", "mail" }, vim.bo[buf].filetype)
  then
    return true
  end
  return vim.api.nvim_buf_call(buf, function()
    -- In base64, only the subject shows that there is a patch.
    return vim.fn.search([[\C^\%(@@\+ -\d\|diff --git \|Subject: \[.*PATCH\)]], "cnw") > 0
  end)
end

---The repository or project that holds the buffer's file, or else the working folder.
---@param buf integer
---@return string
function M.root(buf)
  local origin = require("hunkwise.fugitive").origin(buf)
  if origin then
    return origin.folder
  end
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = name ~= "" and not name:find("^%a[%w+.-]+://")
  return vim.fs.root(is_file and name or vim.fn.getcwd(), MARKERS) or vim.fn.getcwd()
end

---The `root_dir` of the configuration. Not calling back leaves the buffer without a server.
---@param buf integer
---@param on_dir fun(root: string)
function M.root_dir(buf, on_dir)
  if not is_ours(buf) then
    return
  end
  if program.is_available() then
    require("hunkwise.untitled").name(buf)
    on_dir(M.root(buf))
  elseif not told_missing then
    told_missing = true
    vim.schedule(function()
      message.warn(program.MISSING)
    end)
  end
end

---Tells the running server of the buffer's root, unless the user chooses the roots.
---@param client vim.lsp.Client
---@param buf integer
function M.add_root(client, buf)
  if vim.bo[buf].buftype ~= "" or vim.lsp.config.hunkwise.root_dir ~= M.root_dir then
    return
  end
  local root = M.root(buf)
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = client.workspace_folders or {}
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  local event = { added = { folder }, removed = {} }
  client:notify("workspace/didChangeWorkspaceFolders", { event = event })
end

---Tells the server which repository a buffer is from, where its name does not.
---@param client vim.lsp.Client
---@param buf integer
function M.send_origin(client, buf)
  local origin = require("hunkwise.fugitive").origin(buf)
  local is_ours_to_choose = vim.lsp.config.hunkwise.root_dir == M.root_dir
  if not origin and is_ours_to_choose and require("hunkwise.untitled").is_named(buf) then
    origin = { folder = M.root(buf) }
  end
  if origin then
    require("hunkwise.server").execute(client, "setOrigin", {
      uri = vim.uri_from_bufnr(buf),
      folder = vim.uri_from_fname(origin.folder),
      commit = origin.commit,
    })
  end
end

return M
