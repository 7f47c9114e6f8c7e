-- What vim-fugitive knows of its buffers, whose names and text do not tell.
local M = {}

---The repository that the buffer is from, and the commit if `:Gedit` shows one.
---@param buf integer
---@return hunkwise.Origin? origin Nil unless fugitive made the buffer.
function M.origin(buf)
  local kind, git_dir = vim.b[buf].fugitive_type, vim.b[buf].git_dir
  if not kind or not git_dir or git_dir == "" then
    return nil
  end
  local tree = vim.fn.FugitiveWorkTree(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return {
    folder = tree ~= "" and vim.uv.fs_stat(tree .. "/.git") and tree or git_dir,
    commit = kind == "commit" and name:match("/(%x+)$") or nil,
  }
end

---Attaches to the output of `:Git`, which Neovim passes over because of its 'buftype'.
---@param buf integer
function M.attach(buf)
  if vim.bo[buf].buftype == "" or not (vim.lsp.is_enabled and vim.lsp.is_enabled("hunkwise")) then
    return
  end
  local config = vim.deepcopy(vim.lsp.config.hunkwise)
  if not vim.list_contains(config.filetypes, vim.bo[buf].filetype) then
    return
  end
  local function start(root)
    config.root_dir = root
    vim.lsp.start(config, { bufnr = buf, reuse_client = config.reuse_client })
  end
  if type(config.root_dir) == "function" then
    config.root_dir(buf, start)
  else
    start(config.root_dir)
  end
end

return M
